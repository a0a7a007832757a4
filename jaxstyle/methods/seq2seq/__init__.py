"""The seq2seq method: a pretrained BART with small adapters, which writes only the edits."""
