from evaluation.models.comparison import Comparison, Reveal
from evaluation.models.diagnosis import Diagnosis
from evaluation.models.policy import Policy

__all__ = ["Comparison", "Diagnosis", "Policy", "Reveal"]
