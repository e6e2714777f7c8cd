"""The trainable sense model, in torch."""
