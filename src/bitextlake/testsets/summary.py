"""A built set's facts as tables, for the terminal and the report."""

from bitextlake.base.display import Grid
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.languages import Direction
from bitextlake.corpus.corpora import require_lake
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord

STEPS = ("blocked", "too_long", "meaningless", "too_short", "wrong_language", "no_domain", "duplicate", "in_training")


def find_built(lake: Lake, name: str, direction: Direction | None) -> SliceRecord:
    require_lake(lake)
    held = [made for made in lake.state.of_table("candidates") if not direction or made.key[2] == str(direction)]
    found = [made for made in held if made.key[1] == name]
    if not found:
        known = suggestion(name, sorted({made.key[1] for made in held}))
        raise UserError(f"`testset` has built no {f'{direction} ' if direction else ''}set named {name}. {known}")
    if len(found) > 1:
        raise UserError(f"{name} was built for {', '.join(made.key[2] for made in found)}. Choose with --langs.")
    return found[0]


def steps_grid(made: SliceRecord) -> Grid:
    found = made.details
    passed = found["sentences"] - sum(found["reasons"].values())
    rows: list[list[object]] = [["in the pool", found["sentences"]]]
    rows += [[f"- {reason}", found["reasons"][reason]] for reason in STEPS if reason in found["reasons"]]
    rows += [["- not_drawn", passed - found["candidates"]], ["candidates", found["candidates"]]]
    rows += [
        ["- truncated", found["truncated"]],
        ["- easier", found["candidates"] - found["truncated"] - found["size"]],
    ]
    notes = [
        "Mean difficulty: {:.3f} in the set, and {:.3f} in the candidates.".format(*found["difficulty"]),
        f"{found['plain_share']:.0%} of the set are the hardest of their domain. The rest keep the distributions.",
    ]
    return Grid(f"{made.key[1]} ({made.key[2]})", ["", "sentences"], [*rows, ["in the set", found["size"]]], notes)


def goals_grid(made: SliceRecord) -> Grid:
    rows: list[list[object]] = [
        [name, "met" if met else "NOT MET", found] for name, found, met in made.details["checks"]
    ]
    return Grid("Quotas and distributions", ["goal", "", "the set has"], rows, [])


def statistics_grid(made: SliceRecord) -> Grid:
    """The paper's Table 2."""
    found = made.details
    rows: list[list[object]] = [["sentences", found["size"]], ["mean characters", float(found["mean_length"])]]
    rows += [["topics", len(found["topics"])], ["with a URL, %", 100 * found["with_url"] / found["size"]]]
    rows += [
        [f"domain {name or '(none)'}", count] for name, count in found["domains"].items() if len(found["domains"]) > 1
    ]
    return Grid("Statistics", ["", ""], rows, [])


def topics_grid(made: SliceRecord) -> Grid:
    """The paper's Table 5."""
    rows = sorted(made.details["topics"].items(), key=lambda item: (-item[1], item[0]))
    return Grid("Topics", ["topic", "sentences"], list(map(list, rows)), [])


def validation_grid(made: SliceRecord) -> Grid:
    def shown(row: dict[str, float | None], *names: str) -> list[object]:
        return [None if (value := row.get(name)) is None else f"{value:.3f}" for name in names]

    columns = ("hardest", "longest", "random", "random_low", "random_high", "as_good")
    rows = [[f"{row['percent']:g}%", row["lines"], *shown(row, *columns)] for row in made.details["rows"]]
    title = (
        f"{made.key[1]} ({made.key[2]}): Kendall's tau of {made.key[3]} and people, {made.details['systems']} systems"
    )
    notes = [
        "Pairs of systems that people tie are left out, and a tie of the metric counts as discordant.",
        "random is the mean of the random subsets, and as good the share of them that reach the hardest lines' tau.",
    ]
    return Grid(title, ["share", "lines", "hardest", "longest", "random", "2.5%", "97.5%", "as good"], rows, notes)
