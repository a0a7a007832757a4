"""The joint score: a pretrained encoder, adapted to give the verdicts of blind readers."""
