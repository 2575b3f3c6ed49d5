"""Accuracy, speed and scale of KerGIN, beside WL-SVM, GraKeL and stock PyG."""
