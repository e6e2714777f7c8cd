"""Knowledge distillation of a trained model into a shallow encoder."""
