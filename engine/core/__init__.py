"""What every method stands on: settings, the estimator base, errors, limits and storage."""
