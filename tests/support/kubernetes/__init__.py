"""A real one-node Kubernetes cluster for tests, isolated from the machine that runs it."""
