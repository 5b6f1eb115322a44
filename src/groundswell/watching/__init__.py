"""Live alerts: the events and sentiment jobs, applied to posts as they come."""

from groundswell.watching.alerts import Alert, AlertPost
from groundswell.watching.job import Watch, watch

__all__ = ["Alert", "AlertPost", "Watch", "watch"]
