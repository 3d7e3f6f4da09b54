"""How well search ranks, and how often the prompt hook speaks."""

from tests.benchmarks.bench import read_queries


def run(bench):
    with bench.running() as vault:
        for mode in ("keyword", "semantic", "hybrid", "deep"):
            result = vault.call("eval", queries=bench.queries, mode=mode)
            bench.row(f"nDCG@10, {mode}", f"{result['ndcg']:.3f}")
        recalls = [vault.call("eval", queries=bench.queries, related=on) for on in (False, True)]
        shown = " and ".join(f"{result['recall_at_5']:.3f}" for result in recalls)
        bench.row("Recall@5, without and with `related`", shown)

        def speaks(rows):
            spoken = [vault.call("hook explain", prompt=row["query"])["context"] for row in rows]
            return f"{sum(map(bool, spoken)) / len(rows):.0%}"

        bench.row("The hook speaks, on topic", speaks(bench.queries), "85%")
        for number, file in enumerate(bench.options.offtopic, 1):
            bench.row(f"The hook speaks, off-topic file {number}", speaks(read_queries(file)), "5%")
