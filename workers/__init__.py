"""What the Celery workers compute: functions on arrays, with no Django import."""
