"""scikit-learn, in both directions."""
