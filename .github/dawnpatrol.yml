test: python -m pytest -q
setup: pip install --require-hashes -r requirements-dev.txt && pip install --no-deps --no-build-isolation -e .
