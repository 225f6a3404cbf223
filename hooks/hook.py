"""The script that hosts run. Exit status 2 would block the prompt, so nothing may escape it.

Python compiles a script every time, but keeps a module's bytecode, so the work is in start.py.
"""

try:
    import gc
    from _frozen_importlib_external import SourceFileLoader

    gc.disable()  # importing sets it off again and again, and the process is about to end
    __file__ = __file__.removesuffix("hook.py") + "start.py"
    exec(SourceFileLoader("start", __file__).get_code("start") or "")
except BaseException:  # a broken or half-removed install
    pass
