"""Runs the peers for a benchmark driver: `python serve.py THREADS`.

Each line of standard input is one JSON request, and gets one JSON line on standard output. No
thread is busy once the answer is written, so the driver can time its own work between requests.

    {"op": "dense", "intercepts": [..], "coefficients": [[..]]}
    {"op": "draws", "intercepts": [..], "coefficients": [[..]], "count": ..}, in PyTorch only
    {"op": "lattice", "rows": .., "cols": .., "alpha": .., "beta1": .., "beta2": ..}
    {"op": "potts", "alpha": [..], "beta1": [[..]], "beta2": [[..]]}
    {"op": "uai", "path": "..", "evidence": ".." or null, "order": [..], "engine": ".."}
    {"op": "sobol", "couplings": [[..]]}
    {"op": "autoregression", "side": .., "beta": ..}
    {"op": "tables", "paths": [..]}
    {"op": "fit", "rows": [[..]]}
        Prepare the work and warm it. Answer {"log_z": x}, with null if x is not finite.
    {"op": "gradient", "model": "network", "lattice" or "chain", ..}
        The same for log Z with its gradient, where x is log Z + θ·∇log Z.
    {"op": "time", "seconds": 0.3}
        Repeat that work for about so long, at least once. Answer {"seconds": the fastest run}.
    {"op": "about"}
        Answer {"about": the library versions and the BLAS kernel}.

With "torch": true, "dense", "lattice", "potts" and "about" go to PyTorch; "potts" needs NumPy too.

A request that fails is answered with {"error": ".."}. After a failed preparation there is no
work to time. The process ends when its input does.
"""

import argparse
import json
import math
import sys
import warnings
from pathlib import Path
from typing import Any

import runtime
from timing import Work, best_time


class Server:
    """Answers requests, and holds the work that was prepared last."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._work: Work | None = None

    def answer(self, request: dict[str, Any]) -> dict[str, object]:
        """Carries out one request."""
        if request["op"] == "about" and request.get("torch"):
            import tensors

            return {"about": tensors.about()}
        if request["op"] == "about":
            return {"about": runtime.about()}
        if request["op"] == "time":
            if self._work is None:
                raise ValueError("no work has been prepared")
            return {"seconds": best_time(self._work, float(request["seconds"]))}
        self._work = None
        if request["op"] == "gradient":
            import gradients

            work, log_z = gradients.prepare(request)
        else:
            work = self._prepare(request)
            log_z = work()
        self._work = work
        return {"log_z": log_z if math.isfinite(log_z) else None}

    def _prepare(self, request: dict[str, Any]) -> Work:
        # The peers load NumPy, which must come after runtime.configure.
        match request["op"]:
            case "dense" if request.get("torch"):
                import tensors

                return tensors.dense(request["intercepts"], request["coefficients"])
            case "draws":
                import tensors

                return tensors.draws(
                    request["intercepts"], request["coefficients"], int(request["count"])
                )
            case "dense":
                import dense

                return dense.prepare(request["intercepts"], request["coefficients"], self._threads)
            case "lattice":
                rows, cols = int(request["rows"]), int(request["cols"])
                alpha, beta1, beta2 = (float(request[key]) for key in ("alpha", "beta1", "beta2"))
                if request.get("torch"):
                    import tensors

                    return tensors.lattice(rows, cols, alpha, beta1, beta2)
                import lattice

                return lattice.prepare(rows, cols, alpha, beta1, beta2, self._threads)
            case "potts" if request.get("torch"):
                import tensors

                return tensors.potts(request)
            case "potts":
                import potts

                return potts.prepare(request)
            case "sobol":
                import integrals

                return integrals.sobol(request["couplings"])
            case "autoregression":
                import integrals

                return integrals.autoregression(int(request["side"]), float(request["beta"]))
            case "annealing":
                import annealing

                return annealing.prepare(
                    request["intercepts"], request["coefficients"], request["exact"]
                )
            case "fit":
                import fitting

                return fitting.prepare(request["rows"])
            case "tables":
                import tables

                return tables.prepare(request["paths"])
            case "uai":
                import uai

                evidence = request.get("evidence")
                return uai.prepare(
                    Path(request["path"]),
                    Path(evidence) if evidence else None,
                    request["order"],
                    request["engine"],
                )
            case other:
                raise ValueError(f"unknown op {other!r}")


def main() -> None:
    """Serves standard input to its end."""
    parser = argparse.ArgumentParser(description="Times the peers on request.")
    parser.add_argument("threads", type=int, help="how many threads a peer may use")
    threads = parser.parse_args().threads
    if threads < 1:
        parser.error("threads must be at least 1")
    runtime.configure(threads)
    # A sum out of range is reported as a null log Z.
    warnings.filterwarnings("ignore", ".* encountered in ", RuntimeWarning)
    server = Server(threads)
    for line in sys.stdin:
        try:
            answer = server.answer(json.loads(line))
        except KeyError as error:
            answer = {"error": f"the request lacks {error}"}
        except Exception as error:  # The driver waits for an answer, whatever went wrong.
            answer = {"error": str(error) or type(error).__name__}
        runtime.wait_until_idle()
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
