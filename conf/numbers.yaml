# What `replaced_content` knows of numbers beyond CLDR, which gives it scale words, decimal signs, and the names of
# months, units and the century. Everything is in lower case. A key of several languages holds for each.

# Scale words, with their powers of ten. An entry replaces CLDR's. 0 means that the word may also be no scale word.
# A word of five letters or more also stands for its inflections, and a shorter one does if it ends in `*`.
scales:
  en:
    {hundred: 2, grand: 0 3, lakh*: 5, lac: 5, lacs: 5, crore: 7, cr: 0 7, mn: 6, mln: 6, mil: 0 6, mill: 0 6, mio: 6,
     bn: 9, bln: 9, bil: 9, milliard: 9, tn: 0 12, trn: 12}
  de: {hundert: 2, tsd: 3, mill: 6 9, mia: 9, mrd: 9}
  fr: {mds: 9, mrd: 9, mio: 6}
  es: {millardo: 9, mill: 6, mdd: 6, mdp: 6}
  pt: {milhares: 3, bilião: 12, biliões: 12, trilião: 12 18, triliões: 12 18}
  it: {mila: 3, mln: 6, mld: 9}
  nl: {mld: 9, mrd: 9}
  da no nb nn sv: {mio: 6, mia: 9, mkr: 6, mdkr: 9, tkr: 3}
  fi: {tuhan: 3}
  et: {tuhan: 3}
  hu: {ezr*: 3}
  cs sk: {tisíc: 3}
  bs hr sr: {tisuća: 3, hiljada: 3, milion: 6, milijun: 6}
  ru uk be: {тыс: 3, тис: 3}
  el: {χιλιάδων: 3, εκατομμυρίων: 6, δισεκατομμυρίων: 9, τρισεκατομμυρίων: 12, δις: 9}
  mt: {elf: 3, elef: 3, miljun: 6, biljun: 9, triljun: 12}
  id ms: {milyar: 9, miliar: 9}
  vi: {ngàn: 3, vạn: 4, tỉ: 9}
  ar: {الف: 3, الاف: 3, بليون: 9, بلايين: 9, تريليون: 12}
  fa: {ملیون: 6, بیلیون: 9}
  he: {אלפי: 3, אלפים: 3}
  zh yue wuu lzh:
    {十: 0 1, 百: 0 2, 千: 0 3, 万: 4, 萬: 4, 亿: 8, 億: 8, 兆: 0 6 12, w: 0 4}
  ja: {十: 0 1, 百: 0 2, 千: 0 3, 萬: 4}
  ko: {십: 0 1, 백: 0 2}
  th: {ร้อย: 0 2}
  lo: {ຮ້ອຍ: 0 2, ໝື່ນ: 4, ຫມື່ນ: 4}
  km: {រយ: 0 2, ម៉ឺន: 4, សែន: 5, កោដិ: 7}
  hi mr ne: {सौ: 0 2, हजार: 3, करोड: 7, करोड़: 7, मिलियन: 6, बिलियन: 9, ट्रिलियन: 12, अर्ब: 9, खर्ब: 11}
  bn as: {লক্ষ: 5, মিলিয়ন: 6, বিলিয়ন: 9, ট্রিলিয়ন: 12}
  ur: {ملین: 6, بلین: 9}
  ta: {லட்ச*: 5, இலட்ச: 5, கோடி*: 7}
  te: {వేల*: 3, లక్ష*: 5, కోటి: 7, కోట్ల: 7}
  kn: {ಲಕ್ಷ*: 5, ಕೋಟಿ*: 7}
  ml: {ലക്ഷ*: 5, കോടി*: 7}
  si: {ලක්ෂ: 5, කෝටි: 7}
  sw: {laki: 5}

# What may stand between a number and its scale word or unit: 20 de milioane, 300多万.
links:
  ro: [de]
  zh yue wuu: [多, 余, 餘, 个, 個]
  ko: [여]
  th: [กว่า]
  lo: [ກວ່າ]

# Words after a number that make it tenths, or the tenths of a price that are left to pay.
tenths:
  zh yue wuu: [成]
  ja: [割]
  ko: [할]
discounts:
  zh yue wuu: [折]

# Words after an hour. `am`, `pm` and `h` hold in every language.
hours:
  en: ["o'clock", o’clock]
  de: [uhr]
  nl: [uur, u]
  fr: [heures]
  es pt: [horas]
  pl: [godz]
  cs sk: [hod, hodin]
  bs hr sr: [sati, časova, часова]
  sl: [uri]
  hu: [óra, órakor]
  ru uk bg: [ч, часов, часа]
  zh yue wuu ja: [点, 點, 时, 時]
  ko: [시]

# The year before the first of each era, whose name comes before the number.
eras:
  ja zh yue: {明治: 1867, 大正: 1911, 昭和: 1925, 平成: 1988, 令和: 2018}
  zh yue: {民国: 1911, 民國: 1911}
  ko: {주체: 1911, 단기: -2333}

# Calendars whose years need no name. Year y of `years` begins in the Gregorian year y * `rate` + `start`. With `months`,
# the calendar has its own days too. With `short`, its years are often cut to two digits.
calendars:
  buddhist: {languages: th lo km my si shn, years: 1800 2700, start: -543, short: yes}
  persian:
    languages: fa ps ku ckb mzn glk
    years: 1100 1500
    start: 621.2
    short: yes
    months: [فروردین, اردیبهشت, خرداد, تیر, مرداد, شهریور, مهر, آبان, آذر, دی, بهمن, اسفند]
  hijri:
    languages: ar arz ary fa ps ur sd ms id dv ha so
    years: 100 1500
    start: 621.5774
    rate: 0.970224
    months: [محرم, صفر, ربيع الأول, ربيع الآخر, ربيع الثاني, جمادى, رجب, شعبان, رمضان, شوال, ذو القعدة, ذي القعدة, ذو الحجة, ذي الحجة]
  hebrew:
    languages: he yi
    years: 5000 5900
    start: -3760.3
    months: [בתשרי, בחשוון, בכסלו, בטבת, בשבט, באדר, בניסן, באייר, בסיוון, בתמוז, באב, באלול]
  ethiopian:
    languages: am ti om
    years: 1500 2100
    start: 7.7
    months: [መስከረም, ጥቅምት, ኅዳር, ህዳር, ታኅሣሥ, ታህሳስ, ጥር, የካቲት, መጋቢት, ሚያዝያ, ግንቦት, ሰኔ, ሐምሌ, ነሐሴ, ጳጉሜ]
  vikram:
    languages: ne new mai
    years: 1800 2150
    start: -56.7
    months: [वैशाख, बैशाख, जेठ, असार, साउन, भदौ, असोज, कात्तिक, कार्तिक, मंसिर, पुस, माघ, फागुन, चैत]
  bengali:
    languages: bn
    years: 1200 1500
    start: 593.3
    months: [বৈশাখ, জ্যৈষ্ঠ, আষাঢ়, শ্রাবণ, ভাদ্র, আশ্বিন, কার্তিক, অগ্রহায়ণ, পৌষ, মাঘ, ফাল্গুন, চৈত্র]
  burmese: {languages: my, years: 1100 1450, start: 638.3}
  minguo: {languages: zh, years: 60 130, start: 1911, before: 年}

# By CLDR's name, the factors that turn a unit into those that translators put in its place. These are rounded freely.
rounded_units:
  length-inch: 2.54 25.4 0.0254
  length-foot: 0.3048 30.48 0.0003048
  length-yard: 0.9144
  length-mile: 1.609 1609
  length-nautical-mile: 1.852
  speed-mile-per-hour: 1.609 0.447
  speed-knot: 1.852
  area-square-foot: 0.0929
  area-square-mile: 2.59 259
  area-acre: 0.4047 4047 0.004047 6.07
  mass-ounce: 28.35 29.57
  mass-pound: 0.4536 453.6 0.0004536
  mass-stone: 6.35
  volume-gallon: 3.785 4.546 0.003785
  volume-cup: 240 200 160 125 2.4 0.24  # Recipes also give it in grams, by what is in it.
  volume-pint: 0.473 0.568 473 568
  volume-cubic-foot: 0.02832 28.32
  power-horsepower: 0.7457
  temperature-fahrenheit: 0.5556  # For a difference. A temperature loses 32 first.
  area-mu: 0.06667 0.1647 666.7
  mass-jin: 0.5 1.102
# These are exact.
exact_units:
  length-millimeter: 0.1 0.001
  length-centimeter: 0.01
  length-kilometer: 1000
  area-hectare: 10000 0.01 15
  mass-kilogram: 1000 0.001
  volume-liter: 1000 100 10
  duration-hour: 60
  duration-day: 24
  duration-week: 7
  duration-year: 12
  duration-decade: 10
  currency-cent: 0.01
# Names that CLDR lacks.
unit_names:
  en:
    length-inch: ['"', ”, ″, "''", in.]
    length-foot: ["'", ′]
    length-yard: [yds]
    length-kilometer: [kilometre]
    length-centimeter: [centimetre]
    length-millimeter: [millimetre]
    area-square-foot: [sq. ft, sqft, square-foot]
    mass-pound: [lbs]
    volume-liter: [litre]
    temperature-fahrenheit: [degree, °, º, f, fahrenheit]
    currency-cent: [cent, cents, p, pence]
  is:
    duration-decade: [áratug]
  zh yue:
    area-mu: [亩, 畝]
    mass-jin: [斤]

# Numbers as words. One side's are enough to explain the other's digits, and most corpora have English.
number_words:
  en:
    0: zero nil midnight
    1: one first once single
    2: two second twice double both
    3: three third triple
    4: four fourth
    5: five fifth
    6: six sixth
    7: seven seventh
    8: eight eighth
    9: nine ninth
    10: ten tenth decade
    11: eleven eleventh
    12: twelve twelfth dozen noon
    13: thirteen
    14: fourteen fortnight
    15: fifteen
    16: sixteen
    17: seventeen
    18: eighteen
    19: nineteen
    20: twenty twenties twentieth
    30: thirty thirties thirtieth
    40: forty forties fortieth
    50: fifty fifties fiftieth
    60: sixty sixties
    70: seventy seventies
    80: eighty eighties
    90: ninety nineties
    100: hundred century
    1000: thousand
