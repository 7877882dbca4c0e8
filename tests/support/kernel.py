"""A real IPython kernel, and its outputs as a notebook would show them."""

import json
import queue
import sys
import time

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

from support.pages import Page

PATIENCE = 45
BUSY = "for _ in range(6000): time.sleep(0.1)"  # one long sleep would miss a signal that another thread took


class Cell:
    def __init__(self):
        self.outputs, self.done = [], False

    def of_type(self, kind):
        return [each for each in self.outputs if each["output_type"] == kind]

    def printed(self, name="stdout"):
        return "".join(each["text"] for each in self.of_type("stream") if each["name"] == name)

    @property
    def errors(self):
        return [each["ename"] for each in self.of_type("error")]

    @property
    def shown(self):
        """The data of the cell's first display or result, as last updated."""
        return next((each["data"] for each in self.outputs if "data" in each), {})

    @property
    def page(self):
        return Page(self.shown.get("text/html", ""))

    @property
    def text(self):
        return f"{self.shown.get('text/plain', '')}\n{self.page.text}"

    def save(self, path):
        path.write_text(json.dumps({"cells": [{"cell_type": "code", "outputs": self.outputs}]}))


class Kernel:
    def __init__(self, folder):
        self.manager = KernelManager(connection_file=str(folder / "kernel.json"))
        self.manager._kernel_spec = KernelSpec(argv=[sys.executable, "-m", "ipykernel", "-f", "{connection_file}"])
        self._folder, self._cells, self._displays = folder, {}, {}

    def __enter__(self):
        self.manager.start_kernel(cwd=self._folder)
        self._client = self.manager.client()
        self._client.start_channels()
        self._client.wait_for_ready(PATIENCE)
        return self

    def __exit__(self, *_):
        self._client.stop_channels()
        self.manager.shutdown_kernel()

    def start(self, code):
        return self._cells.setdefault(self._client.execute(code, stop_on_error=False), Cell())

    def run(self, code):
        cell = self.start(code)
        self.until(lambda: cell.done)
        return cell

    def see(self, cell, text):
        self.until(lambda: text in cell.text, lambda: cell.text)

    def until(self, condition, describe=lambda: ""):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, describe()
            try:
                self._take(self._client.get_iopub_msg(timeout=0.1))
            except queue.Empty:
                continue

    def _take(self, message):
        kind, content = message["msg_type"], message["content"]
        cell = self._cells.get(message["parent_header"].get("msg_id"), Cell())
        display = content.get("transient", {}).get("display_id")
        if kind == "status":
            cell.done |= content["execution_state"] == "idle"
        elif kind == "update_display_data":
            self._displays[display]["data"] = content["data"]
        elif kind in ("stream", "error", "display_data", "execute_result"):
            cell.outputs.append({"output_type": kind, **content})
            self._displays[display] = cell.outputs[-1]
