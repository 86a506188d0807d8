"""The local back end: each service is a process on this machine, under supervisord."""

import signal
from collections.abc import Collection
from typing import Literal

from stand.data_directory import DataDirectory, create_directory
from stand.envfile import read_env
from stand.errors import StandError
from stand.folder import LOOPBACK, Folder, get_port_names
from stand.i18n import _
from stand.runtime.compose_config import render_prometheus_config
from stand.runtime.interface import (
    Command,
    Runtime,
    State,
    require_known,
    wait_until,
)
from stand.runtime.launch_specs import RUN_DIRECTORY_NAME, LaunchSpec
from stand.runtime.launchers import Launcher, extract_settings, render_script, write_private_file
from stand.runtime.logs import build_logs_command
from stand.runtime.orphans import find_orphans, stop_orphans
from stand.runtime.probes import require_distinct_ports, require_free_ports
from stand.runtime.processes import (
    has_exited,
    is_frozen,
    list_listening_ports,
    signal_processes,
    signal_tree,
)
from stand.runtime.programs import get_program_path
from stand.runtime.psql import build_psql_arguments
from stand.runtime.services import SERVICES, STOP_ORDER, list_missing_programs
from stand.runtime.startup import Startup
from stand.runtime.supervisor import Supervisor
from stand.runtime.variables import PORT_VARIABLES, validate_access_settings

REQUIRED_SERVICES = ("postgres", "redis", "payment", "shop")
# Later commands need these to reach the services, so a value from the shell is saved until `down`.
SAVED_VARIABLES = (
    "BIND_ADDR",
    "CONSOLE_BIND_ADDR",
    "ADMIN_TOKEN",
    "TEAM_TOKEN",
    *sorted(PORT_VARIABLES),
)


class LocalRuntime(Runtime):
    kind = "local"

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder)
        self.data_directory = DataDirectory(folder.data_directory)
        self.supervisor = Supervisor(self.data_directory)
        self.launchers = {name: Launcher(folder, name) for name in SERVICES}

    def is_running(self) -> bool:
        return self.supervisor.is_running() or bool(find_orphans(self.data_directory.path))

    def list_members(self) -> list[str]:
        """The services that belong to the stand, whether or not they are running now."""
        return [name for name, launcher in self.launchers.items() if launcher.script.exists()]

    def get_states(self) -> dict[str, State]:
        members = self.list_members()
        if not self.supervisor.is_running():
            orphans = find_orphans(self.data_directory.path)
            return {name: "orphaned" if name in orphans else "stopped" for name in members}
        pids = self.supervisor.get_pids()
        return {name: _get_process_state(pids[name]) for name in members}

    def start_stand(self, without: Collection[str] = (), gateway: bool = False) -> dict[str, str]:
        """Start the services that are stopped, and recreate those whose settings have changed.

        Returns the reason for each optional service that was skipped.
        """
        for name in without:
            require_known(name, SERVICES)
            if name in REQUIRED_SERVICES:
                raise StandError(
                    _("--without {name}: the stand cannot run without {name}", name=name)
                )
        if not self.folder.path.is_dir():  # the configuration directory of an installed package
            create_directory(self.folder.path, "STAND_DIR")
        with self.data_directory.hold_lock():
            if not self.is_running():
                self._delete_runtime_files()
            validate_access_settings(self.folder)
            absent = [*list_missing_programs(self.folder), *([] if gateway else ["gateway"])]
            selected = {*SERVICES} - {*absent} | {*self.list_members()}
            services = [name for name in SERVICES if name in selected and name not in without]
            # A supervisord from an earlier release may not know every service.
            if self.supervisor.is_running() and {*self.supervisor.list_programs()} == {*SERVICES}:
                return self._reconcile_services(services)
            try:
                self._stop_all_processes()
                return self._reconcile_services(services)
            except BaseException:
                self._stop_all_processes()
                self._delete_runtime_files()
                raise

    def stop_stand(self, wipe: bool = False) -> None:
        if not self.data_directory.is_initialized():
            return
        with self.data_directory.hold_lock():
            if wipe and self.supervisor.is_running():
                # Not PostgreSQL, which leaks its shared memory on SIGKILL.
                self._kill_services([name for name in SERVICES if name != "postgres"])
            self._stop_all_processes()
            self._delete_runtime_files()
            if wipe:
                self.data_directory.delete_own_files()

    def get_applied_settings(self, service: str) -> dict[str, str]:
        return extract_settings(self.launchers[service].script.read_text("utf-8"))

    def get_configured_settings(self, service: str) -> dict[str, str]:
        spec = self.launchers[service].build_spec(self.list_members())
        return extract_settings(render_script(spec))

    def replace_services(self, *services: str) -> None:
        for name in services:
            require_known(name, SERVICES)
        self.supervisor.require_running()
        new_members = [name for name in services if name not in self.list_members()]
        members = [*self.list_members(), *new_members]
        specs = {name: self._prepare_spec(name, members) for name in services}
        require_distinct_ports(self.folder, members)
        self._require_available_ports(specs)
        self._install_specs(specs)
        try:
            self._start_members(list(specs))
        except StandError:
            self._remove_members(new_members)
            raise
        if "tempo" in new_members and "gateway" in members:
            self.replace_services("gateway")  # it switches from the embedded store to Tempo

    def bounce_service(self, service: str) -> None:
        require_known(service, self.list_members())
        self._stop_services([service])
        self._start_members([service])

    def kill_service(self, service: str) -> None:
        require_known(service, self.list_members())
        self._kill_services([service])

    def start_services(self, *services: str) -> None:
        members = self.list_members()
        if existing := [name for name in services if name in members]:
            self._start_members(existing)
        if new := [name for name in services if name not in members]:
            validate_access_settings(self.folder)
            self.replace_services(*new)

    def pause_service(self, service: str) -> None:
        self.require_alive(service)
        pid = self.supervisor.get_pids()[service]
        signal_tree(pid, signal.SIGSTOP)
        wait_until(lambda: is_frozen(pid), _("{service} is not paused", service=service))

    def resume_service(self, service: str) -> None:
        self.require_alive(service)
        signal_tree(self.supervisor.get_pids()[service], signal.SIGCONT)

    def write_run_file(self, service: str, name: str, content: bytes) -> None:
        require_known(service, self.list_members())
        directory = self.launchers[service].working_directory / RUN_DIRECTORY_NAME
        directory.mkdir(exist_ok=True)
        (directory / name).write_bytes(content)

    def get_logs_command(self, services: list[str], lines: int, follow: bool) -> Command:
        for name in services:
            require_known(name, SERVICES)
        names = services or self.list_members() or list(SERVICES)
        return build_logs_command(self.data_directory.path, names, lines, follow)

    def get_client_command(self, service: Literal["postgres", "redis"]) -> Command:
        options = ["-h", LOOPBACK, "-p", str(self.folder.get_port(service))]
        if service == "redis":
            return Command([str(get_program_path("redis-cli")), *options], {})
        credentials = {"PGUSER": "shop", "PGPASSWORD": "shop", "PGDATABASE": "shop"}
        return Command(build_psql_arguments(str(get_program_path("psql")), *options), credentials)

    def _reconcile_services(self, services: list[str]) -> dict[str, str]:
        """Make `services` the members, each running with the current variables."""
        require_distinct_ports(self.folder, services)
        specs, failures = {}, {}
        for name in services:
            try:
                specs[name] = self._prepare_spec(name, services)
            except StandError as error:
                if not SERVICES[name].is_optional:
                    raise
                failures[name] = str(error)
        if not failures:
            changed = {
                n: spec for n, spec in specs.items() if not self.launchers[n].is_current(spec)
            }
            self._require_available_ports([n for n in changed if not SERVICES[n].is_optional])
            if not self.supervisor.is_running():
                self.supervisor.start_daemon()
            self._remove_members([name for name in self.list_members() if name not in services])
            self._install_specs(changed)
            failures = self._start_members(services, skip_optional=True)
        if not failures:
            return {}
        # Repeated without them, because the scrape targets and the gateway depend on the members.
        return failures | self._reconcile_services([n for n in services if n not in failures])

    def _prepare_spec(self, service: str, members: Collection[str]) -> LaunchSpec:
        """Install the program and reserve the paths: the steps that can fail before a stop."""
        spec = self.launchers[service].build_spec(members)
        self.launchers[service].reserve_paths(spec)
        return spec

    def _require_available_ports(self, services: Collection[str]) -> None:
        """Fail before any service is stopped if another program uses a port of `services`."""
        own_ports = set()
        if services and self.supervisor.is_running():
            pids = self.supervisor.get_pids()
            own_ports = list_listening_ports(filter(None, pids.values()))
            if pids["postgres"]:  # it may run as another user, whose sockets are not visible
                own_ports.add(self.folder.get_port("postgres"))
        names = [n for n in get_port_names(services) if self.folder.get_port(n) not in own_ports]
        require_free_ports(self.folder, names)

    def _install_specs(self, specs: dict[str, LaunchSpec]) -> None:
        """Stop the services of `specs` and write their launchers."""
        self._stop_services(specs)
        for name, spec in specs.items():
            self.launchers[name].write_files(spec)
        overrides_file = self.folder.overrides_file
        values = {**read_env(overrides_file), **self.folder.environ}
        lines = [f"{key}='{values[key]}'\n" for key in SAVED_VARIABLES if key in values]
        self.data_directory.reserve_paths(overrides_file.name)
        write_private_file(overrides_file, "".join(lines))

    def _remove_members(self, services: Collection[str]) -> None:
        self._stop_services(services)
        for name in services:
            self.launchers[name].delete_script()

    def _start_members(self, services: list[str], skip_optional: bool = False) -> dict[str, str]:
        pids = self.supervisor.get_pids()
        for name in services:
            if pids[name] and is_frozen(pids[name]):
                signal_tree(pids[name], signal.SIGCONT)
        self._update_prometheus_config(pids["prometheus"])
        return Startup(self.folder, self.supervisor, services, skip_optional).wait_until_ready()

    def _update_prometheus_config(self, pid: int) -> None:
        if "prometheus" in (members := self.list_members()):
            path = self.launchers["prometheus"].working_directory / "prometheus.yml"
            text = render_prometheus_config(self.folder, members)
            if not path.exists() or path.read_text() != text:
                path.write_text(text)
                signal_tree(pid, signal.SIGHUP)

    def _stop_all_processes(self) -> None:
        if self.supervisor.is_running():
            self._stop_services(SERVICES)
            self.supervisor.stop_daemon()
        else:
            stop_orphans(self.data_directory.path)
        self.supervisor.delete_stale_files()

    def _stop_services(self, services: Collection[str]) -> None:
        """Stop `services` gracefully, including paused ones."""
        pids = self.supervisor.get_pids()
        tree = [each for name in services for each in signal_tree(pids[name], signal.SIGCONT)]
        for group in STOP_ORDER:
            self._stop_and_wait([name for name in group if name in services])
        signal_processes(tree, signal.SIGKILL)  # children that outlived their parent

    def _kill_services(self, services: Collection[str]) -> None:
        # SIGSTOP first, so that a service cannot handle the stop signal that disables its restart.
        pids = self.supervisor.get_pids()
        tree = [each for name in services for each in signal_tree(pids[name], signal.SIGSTOP)]
        for name in services:
            self.supervisor.stop_process(name)
        signal_processes(tree, signal.SIGKILL)
        self._stop_and_wait(services)
        wait_until(lambda: all(map(has_exited, tree)), _("a killed process has not exited"))

    def _stop_and_wait(self, services: Collection[str]) -> None:
        for name in services:
            self.supervisor.stop_process(name)
        wait_until(
            lambda: not any(map(self.supervisor.get_pids().get, services)),
            _("one of {services} has not stopped", services=", ".join(services)),
        )

    def _delete_runtime_files(self) -> None:
        """Delete what describes a running stand. The services' data is kept."""
        for launcher in self.launchers.values():
            launcher.delete_script()
        self.data_directory.delete_paths(self.folder.overrides_file.name)
        self.delete_journal()


def _get_process_state(pid: int) -> State:
    return "stopped" if not pid else "paused" if is_frozen(pid) else "running"
