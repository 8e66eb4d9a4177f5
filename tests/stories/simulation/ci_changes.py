"""What people do to CI that leaves a broken part broken. Each act says whether there was anything to do it to."""


def rename_a_test(world, rng):
    parts = sorted(world.red - {world.setting.hanging})
    if not parts or world.setting.agent:
        return None
    part, number = rng.choice(parts), next(world.order)
    file, _, name = world.tests[part].partition("::")
    world.tests[part] = rng.choice([f"tests/group{number}/test_{part}.py::{name}", f"{file}::test_{part}_case{number}"])
    world.commit("main", {"tests/index": world.tests[part]})
    world.run_ci()
    return part


def rename_the_workflow(world, rng):
    """Its first run under the new name stays under way until CI next runs."""
    world.finish_ci()
    path = f".github/workflows/ci-{next(world.order)}.yml"
    world.hub.rename_workflow("CI", path, old=rng.choice(["deleted", "gone"]))
    world.commit("main", {path: "name: CI\n"})
    world.start_ci()
    return path


def skip_the_test_steps(world, rng):
    if not world.red:
        return None
    world.commit("main", {"README.md": f"Only the docs changed, {rng.random()}\n"})
    world.run_ci(skips_tests=True)
    return True


CI_CHANGES = {rename_a_test: 1, rename_the_workflow: 1, skip_the_test_steps: 1}
