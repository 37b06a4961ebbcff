"""What each training row does to a penalised linear model.

A thin front to the C++ engine: settings have the names and meanings that they have in a spec.
`ermine.estimators` has the scikit-learn estimators.
"""
from ._core import ComputeError, InputError, set_threads
from ._result import Result
from ._steps import add_plugin_path, fit, intervals, leave_one_out, run, select, suggest, theory

__all__ = ["ComputeError", "InputError", "Result", "add_plugin_path", "fit", "intervals", "leave_one_out", "run",
           "select", "set_threads", "suggest", "theory"]
