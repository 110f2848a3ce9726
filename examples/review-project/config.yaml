data: windows.npz
folds: 5
seeds: [0, 1, 2]
copies: 4
noise:
  jitter: 0.1
  baseline: 0.0
hidden_units: 128
epochs: 30
