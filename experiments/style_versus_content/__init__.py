"""The results of Jafaritazehjani et al., *Style versus Content*: a binary for each."""
