"""The seq2seq method beside CTranslate2, Transformers and PEFT."""
