"""The kinds of flaw. The first five are the paper's; the last three are ours."""

CATEGORIES = {
    "confounded_comparison": "The arms differ in a second factor",
    "blocked_mechanism": "The set-up stops the hypothesised effect from acting",
    "measurement_mismatch": "The metric does not measure the claim",
    "unfair_comparison": "One arm gets less tuning, data or compute",
    "data_leakage": "Evaluation data reaches training or selection",
    "missing_control": "The control that rules out a rival explanation is weakened or gone",
    "selection_bias": "Cases, runs or checkpoints are chosen on the outcome",
    "invalid_inference": "Wrong unit of analysis, optional stopping and the like",
}
