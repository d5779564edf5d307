"""From tracks to actions: object permanence, a classifier on windows, and Viterbi decoding."""

from ilbert_learning.segmentation.classifier_file import default_classifier, lab_classifier, read_classifier
from ilbert_learning.segmentation.classifiers import Classifier
from ilbert_learning.segmentation.segmenter import segment

__all__ = ["Classifier", "default_classifier", "lab_classifier", "read_classifier", "segment"]
