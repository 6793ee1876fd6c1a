"""Our engine behind the interface of `torch.utils.hipify` and of hipify_torch."""
