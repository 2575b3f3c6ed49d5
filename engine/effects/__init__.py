"""Treatment effects: SCI, the stack around it, and the checks on both."""
