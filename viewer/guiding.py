"""Moving a navigator's goal and obstacles, while the window goes on drawing."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread

from character.guided import Guided
from mocap.arrays import Floats

from .ground import Values


class Guiding:
    """Planning runs in a thread of its own, and nothing else may touch the controller while there is a `plan`."""

    def __init__(self, controller: Guided) -> None:
        self._controller, self.goal, self.values = controller, controller.goal, controller.values()
        self.chosen: int | None = None  # the obstacle that the next click moves
        self.asked: Floats | None = None  # the place that is being planned for
        self.plan: Future[Values] | None = None
        self._restarting = False

    def click(self, place: Floats | None, obstacle: int | None) -> None:
        """On the ground at `place`, or on an obstacle."""
        if self.plan:
            return
        chosen, self.chosen = self.chosen, None
        if obstacle is not None:
            self.chosen = None if obstacle == chosen else obstacle
        elif place is not None and chosen is not None:
            self._start(place, lambda: self._controller.move_obstacle(chosen, place))
        elif place is not None:
            self._start(place, lambda: self._controller.move_goal(place))

    def restart(self, places: Floats, headings: Floats) -> None:
        """Put the character back, which also takes a new plan."""
        if not self.plan:
            self._start(places[0], lambda: self._controller.reset(places, headings), restarting=True)

    def finish(self) -> bool:
        """Take up a plan that is done, and say if it was a restart. One that failed raises its error here, once."""
        if not (self.plan and self.plan.done()):
            return False
        plan, self.plan, self.asked = self.plan, None, None
        self.values, self.goal = plan.result(), self._controller.goal
        return self._restarting

    def _start(self, place: Floats, move: Callable[[], None], restarting: bool = False) -> None:
        def work() -> None:
            try:
                move()
                plan.set_result(self._controller.values())
            except Exception as error:  # it is raised again where the window can show it
                plan.set_exception(error)

        self.plan = plan = Future[Values]()
        self.asked, self._restarting = place, restarting
        Thread(target=work, daemon=True).start()  # so that closing the window does not wait for it
