variable "name" {
  description = "Name of the job, of its schedule and of its account."
  type        = string
}

variable "project" {
  description = "The host project."
  type        = string
}

variable "region" {
  description = "Region that it runs in."
  type        = string
}

variable "image" {
  description = "Container image that holds bqbm."
  type        = string
}

variable "command" {
  description = "What starts bqbm, if the image's entry point does not."
  type        = list(string)
  default     = null
}

variable "arguments" {
  description = "The command and its options."
  type        = list(string)
}

variable "schedule" {
  description = "When it runs: unix cron, in UTC."
  type        = string
}

variable "subnet" {
  description = "Names of the subnet that carries its outbound traffic, and of that subnet's network."
  type        = object({ network = string, name = string })
}
