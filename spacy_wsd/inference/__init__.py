"""From logits to results: decoding, ranking, substitutes and glossary vectors."""
