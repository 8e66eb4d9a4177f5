# dawnpatrol's config. Every key is optional: see docs/config.md in its repository.
# Edit it freely. From then on, `dawnpatrol init` leaves it alone.

# Reproduces a failure, and judges a patch.
# test: make test

# Prepares a fresh checkout. Unlike the tests, it has the network.
# setup: make deps

# Writes patches. Without one, a lane ends in a brief for a person.
agent: claude

# checksum: 47a51110528018f7 (how `dawnpatrol init` notices edits)
