"""Moving a navigator's goal and obstacles, while the window goes on drawing."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread

from locomotion.controller import Guided
from mocap.base.arrays import Floats
from viewer.render.ground import Values


class Replanner:
    """Planning runs in a thread of its own, and nothing else may touch the controller while there is a `plan`."""

    def __init__(self, controller: Guided) -> None:
        self._controller = controller
        self.goal = controller.goal
        self.values = controller.values()
        self.selected: int | None = None  # the obstacle that the next click moves
        self.pending_place: Floats | None = None  # that is being planned for
        self.plan: Future[Values] | None = None
        self._restarting = False

    def click(self, place: Floats | None, obstacle: int | None) -> None:
        """On the ground at `place`, or on an obstacle."""
        if self.plan:
            return
        selected = self.selected
        self.selected = None
        if obstacle is not None:
            self.selected = None if obstacle == selected else obstacle
        elif place is not None and selected is not None:
            self._start(place, lambda: self._controller.move_obstacle(selected, place))
        elif place is not None:
            self._start(place, lambda: self._controller.move_goal(place))

    def restart(self, places: Floats, headings: Floats) -> None:
        """Put the character back, which also takes a new plan."""
        if not self.plan:
            self._start(places[0], lambda: self._controller.reset(places, headings), restarting=True)

    def finish(self) -> bool:
        """Adopt a plan that is done, and say if it was a restart. One that failed raises its error here, once."""
        plan = self.plan
        if not (plan and plan.done()):
            return False
        self.plan = self.pending_place = None
        self.values = plan.result()
        self.goal = self._controller.goal
        return self._restarting

    def _start(self, place: Floats, move: Callable[[], None], restarting: bool = False) -> None:
        def work() -> None:
            try:
                move()
                plan.set_result(self._controller.values())
            except Exception as error:  # it is raised again where the window can show it
                plan.set_exception(error)

        self.plan = plan = Future[Values]()
        self.pending_place = place
        self._restarting = restarting
        Thread(target=work, daemon=True).start()  # so that closing the window does not wait for it
