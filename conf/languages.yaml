# Codes that corpus publishers use in place of the standard ones. BCP 47 decides all others.
aliases:
  # CCAligned
  cb: ckb
  cx: ceb
  ns: nso
  qa: shn
  qd: kac
  sy: syc
  sz: szl
  tz: tzm
  zz: zza
  # MaCoCu
  me: cnr
