# Presets for `train`. Keys under `marian`, `cpu` and `gpu` are Marian's own options.
every:
  marian:
    type: transformer
    tied-embeddings-all: true
    # Post-norm: with pre-norm, Marian's own decoder fails.
    transformer-preprocess: ""
    transformer-postprocess: dan
    transformer-ffn-activation: relu
    max-length: 200
    max-length-crop: true
    label-smoothing: 0.1
    cost-type: ce-mean-words
    optimizer-params: 0.9 0.98 1e-9
    clip-norm: 0
    sync-sgd: true
    mini-batch: 64

# Section 5.1 of van Noord et al. It is silent on dropout and the decay of the rate, which are Transformer-base's.
paper:
  pieces: 32000
  epochs: 21
  patience: 3
  marian:
    enc-depth: 6
    dec-depth: 6
    transformer-heads: 8
    dim-emb: 512
    transformer-dim-ffn: 2048
    transformer-dropout: 0.1
    learn-rate: 0.0003
    lr-warmup: 16000
    lr-decay-inv-sqrt: 16000
    maxi-batch: 1000
  cpu: {mini-batch-words: 4000, workspace: 4000}
  # A negative workspace is the GPU's memory less so many megabytes, which hold the model and the optimiser.
  gpu: {mini-batch-fit: true, workspace: -4000}

tiny:
  pieces: 2000
  epochs: 6
  updates: 8000
  patience: 3
  marian:
    enc-depth: 2
    dec-depth: 2
    transformer-heads: 4
    dim-emb: 96
    transformer-dim-ffn: 192
    learn-rate: 0.004
    lr-warmup: 300
    lr-decay-inv-sqrt: 300
    exponential-smoothing: 0.003
    maxi-batch: 100
    # Any GPU holds this. A batch that filled one would leave a small corpus too few updates to learn from.
    mini-batch-words: 600
    workspace: 300
