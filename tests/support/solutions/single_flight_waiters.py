"""Each reader has its own future, and the last one to leave cancels the load."""

import asyncio


class SingleFlight:
    def __init__(self):
        self.flights = {}

    async def load_once(self, key, load):
        if key not in self.flights:
            self.flights[key] = (asyncio.create_task(self._run_load(key, load)), [])
        task, waiters = self.flights[key]
        waiters.append(waiter := asyncio.get_running_loop().create_future())
        try:
            return await waiter
        except asyncio.CancelledError:
            waiters.remove(waiter)
            if not waiters and not task.done():
                del self.flights[key]
                task.cancel()
            raise

    async def _run_load(self, key, load):
        try:
            value = await load()
        except Exception as error:
            for waiter in self.flights.pop(key)[1]:
                waiter.set_exception(error)
        else:
            for waiter in self.flights.pop(key)[1]:
                waiter.set_result(value)
