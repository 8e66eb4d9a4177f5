"""Put regressions into real projects, then give the verifier each true fix and many cheats."""
