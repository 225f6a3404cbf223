"""Fit the two classifiers of kinds on all the examples, and write them into the package."""

from pathlib import Path

from benchmarks.data import parser_with_data
from benchmarks.kinds.examples import request_examples, skill_examples
from benchmarks.kinds.regression import fit_classifiers
from benchmarks.replay.users import read_users
from skill_router.kinds import table


def main():
    data = parser_with_data(__doc__).parse_args().data
    users = read_users(data)
    fitted = fit_classifiers(request_examples(users), skill_examples(users, data.pool()))
    for name, weights in fitted.items():
        Path(table.FOLDER, f"{name}.weights").write_bytes(weights)


if __name__ == "__main__":
    main()
