//! One SMO solver for the one-class SVM and the C-SVC.
