from lanes.checkout.variables import for_any_command, for_installing


def test_a_mirror_for_corepack_carries_over_with_the_keys_that_it_signs_with(monkeypatch):
    mirror = {"COREPACK_NPM_REGISTRY": "https://mirror.example", "COREPACK_INTEGRITY_KEYS": '{"npm": []}'}
    for name, value in (mirror | {"COREPACK_NPM_TOKEN": "dummy-token"}).items():
        monkeypatch.setenv(name, value)
    assert {name: value for name, value in for_installing(with_logins=True).items() if "COREPACK" in name} == mirror
    assert not mirror.keys() & for_any_command(()).keys()
