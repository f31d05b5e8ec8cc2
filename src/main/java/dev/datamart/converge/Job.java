package dev.datamart.converge;

import dev.datamart.model.Entity;
import dev.datamart.model.Requests;

/** One pass over one entity, with all that it is told from outside. */
public record Job(Entity entity, Requests requests, Memory memory, Sources sources) {}
