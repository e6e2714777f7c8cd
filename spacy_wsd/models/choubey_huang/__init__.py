"""The model of Choubey and Huang, "One Classifier for All Ambiguous Words", as published."""
