from evaluation.models.comparison import Comparison, Reveal
from evaluation.models.policy import Policy

__all__ = ["Comparison", "Policy", "Reveal"]
