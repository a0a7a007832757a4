"""The adversarial models of Style versus Content, and their frozen encoders."""
