"""What the user has allowed, of the repairs that make a program less safe."""

#: `np.load` reads pickles unless the call says otherwise.
to_pickles = False
