"""The methods that raise the lower bound, or prove that there is no plan."""
