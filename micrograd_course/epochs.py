"""fit's loop over epochs: the schedule, the callback, the history, the progress bar and Ctrl-C."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from .checks import setting
from .descent import Descent
from .nested import Array
from .optim import Diverged
from .progress import Progress
from .tracing.choice import goes_native
from .tracing.guards import Guards

if TYPE_CHECKING:
    from .tracing.native.training import NativeEpochs
    from .training import History

IN_ONE_GO = 2e8  # work, as choice.py counts it: some hundredths of a second of native code


class Epochs:
    """Making one chooses the runner and checks the data."""

    def __init__(
        self,
        descent: Descent,
        history: History,
        count: int,
        runner: str,
        batch_size: int,
        seed: int,
        lr: float | Callable[[int], float] | None,
        callback: Callable[[History], Any] | None,
    ) -> None:
        self._descent, self._count, self._optimizer = descent, count, descent.optimizer
        self._history, self._batch_size, self._seed = history, batch_size, seed
        self._lr = _Interlude(lr, descent) if callable(lr) else lr
        self._callback = _Interlude(callback, descent, is_callback=True) if callback else None
        self._stride = 1 << 20  # epochs to try in one go; after a fault, it starts again at 1
        self._work = descent.runner.work(descent.data, batch_size)
        self._native = None
        # An optimizer's earlier epochs count, so that many short calls come to go native too.
        if goes_native(runner, self._work * (self._optimizer.epochs + count)):
            from .tracing.native.training import NativeEpochs  # only now: LLVM is slow to load

            self._native = NativeEpochs(descent, batch_size, seed)
        descent.check_the_start(self._native.loss_on_all_rows if self._native else None)

    def run(self, shows_progress: bool) -> History:
        history, epochs, native = self._history, self._count, self._native
        own_lr = self._optimizer.lr
        try:
            with closing(Progress(epochs, "epoch", shows_progress)) as progress:
                while len(history.loss) < epochs:
                    rate = self._next_rate()
                    if native and native.can_run():
                        self._advance_natively(native, rate, epochs - len(history.loss))
                    else:
                        native = None
                        self._advance(rate)
                    progress.show(len(history.loss), lambda: f"loss {history.loss[-1]:.4g}")
                    if self._callback and _says_stop(self._callback(history)):
                        break
            if history.loss:
                self._descent.check_the_last_step(native.loss_on_all_rows if native else None)
        except Diverged as error:
            error.history = history
            raise
        except KeyboardInterrupt:
            history.interrupted = True
            del history.validation_loss[len(history.loss) :]
            done = len(history.loss)
            print(f"Stopped after {done:,} epochs; the progress is kept.", file=sys.stderr)
        finally:
            if self._lr is not None:
                self._optimizer.lr = own_lr
            if not (self._callback and self._callback.is_running):
                self._descent.store()
        return history

    def _next_rate(self, ahead: int = 0) -> float:
        if self._lr is None:
            return self._optimizer.lr
        if not callable(self._lr):
            return setting(self._lr, "lr")
        epoch = self._optimizer.epochs + ahead
        has_earlier_calls = self._optimizer.epochs > len(self._history.loss)
        remark = ", counting on from the earlier calls of fit," if has_earlier_calls else ""
        return setting(self._lr(epoch), f"lr for epoch {epoch}{remark}")

    def _advance_natively(self, native: NativeEpochs, rate: float, most: int) -> None:
        """As many epochs as need nothing from Python, but few enough for the progress bar."""
        most = 1 if self._callback else min(most, self._stride, int(IN_ONE_GO / self._work) + 1)
        rates = self._rates_ahead(rate, most)
        before = len(self._history.loss)
        native.run(rates, self._note)
        done = len(self._history.loss) - before
        self._stride = 1 if done < len(rates) else min(2 * self._stride, 1 << 20)
        if done < len(rates):
            self._advance(float(rates[done]))

    def _rates_ahead(self, rate: float, most: int) -> Array:
        """This epoch's, and those of the next ones that can be known already."""
        if not isinstance(self._lr, _Interlude):
            return np.full(most, rate)
        rates = [rate]
        with suppress(Exception):  # it will come up again, when that epoch's turn has come
            for ahead in range(1, most if self._lr.is_pure else 1):
                rates.append(self._next_rate(ahead))
        return np.array(rates)

    def _note(self, losses: Array) -> None:
        self._history.loss += losses[:, 0].tolist()
        if self._descent.held_out:
            self._history.validation_loss += losses[:, 1].tolist()
        self._optimizer.epochs += len(losses)

    def _advance(self, rate: float) -> None:
        optimizer = self._optimizer
        optimizer.lr = rate
        with np.errstate(all="ignore"):
            mean, held_out = self._descent.epoch(self._batch_size, self._seed)
        self._history.validation_loss += held_out
        self._history.loss.append(mean)
        optimizer.epochs += 1


class _Interlude:
    """A function of the user's that runs between epochs.

    It finds the model up to date, and what it changes is taken in. That costs a pass over the
    weights, so it is left out for a schedule that can reach no object and has changed nothing.
    """

    def __init__(
        self, function: Callable[[Any], Any], descent: Descent, is_callback: bool = False
    ) -> None:
        self._function, self._descent = function, descent
        self._guards = Guards(function)
        reach = self._guards.reach
        self._may_see_weights = (
            is_callback or bool(reach.namespaces) or reach.has_values or not reach.is_complete
        )
        # It only computes a number, so it can be asked ahead of time.
        self.is_pure = not (
            self._may_see_weights
            or reach.containers
            or reach.arrays
            or reach.generators
            or reach.writes()
        )
        self.is_running = False  # with the model's own weights the latest

    def __call__(self, argument: Any) -> Any:
        if self._may_see_weights:
            self._descent.store()
            self.is_running = True
        result = self._function(argument)
        if self._may_see_weights or not self._guards.hold():
            if not self._may_see_weights:
                self._descent.store()
            self._descent.prepare()
        self.is_running = False
        return result


def _says_stop(answer: object) -> bool:
    """Only True does, and not whatever else a callback happens to return."""
    return isinstance(answer, bool | np.bool_) and bool(answer)
