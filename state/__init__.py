"""What the panels keep and choose: settings, live fields, the selection and rankings."""
