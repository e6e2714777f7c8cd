"""String processing: normalization, tokenization, morphology and inflection."""
