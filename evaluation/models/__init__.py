from evaluation.models.comparison import Comparison, Reveal
from evaluation.models.decision import Archive, Decision
from evaluation.models.diagnosis import Diagnosis
from evaluation.models.policy import Policy

__all__ = ["Archive", "Comparison", "Decision", "Diagnosis", "Policy", "Reveal"]
