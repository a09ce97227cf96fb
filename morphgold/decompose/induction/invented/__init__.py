"""Languages drawn at random, whose true splits are what the network is trained on."""
