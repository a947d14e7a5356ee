from viewer.input.mouse import Gesture


def is_click(*moves):
    gesture = Gesture()
    gesture.press((100, 100))
    for at in moves:
        gesture.drag(at, em=10)
    return gesture.release()


def test_a_click_may_shake_but_a_drag_that_comes_back_is_no_click():
    assert is_click() and is_click((102, 101))
    assert not is_click((105, 100)) and not is_click((100, 103), (100, 100))


def test_a_release_without_its_own_press_is_no_click():
    gesture = Gesture()
    assert not gesture.release()
    gesture.press((0, 0))
    assert gesture.release() and not gesture.release()
