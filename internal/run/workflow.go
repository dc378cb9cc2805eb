package run

// FirstWorkflow is the workflow of a stored run that names none.
const FirstWorkflow = 1
