"""Every command and terminal view. A command imports what is heavy inside its function."""
