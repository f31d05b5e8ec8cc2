package dev.datamart.operator;

import java.time.Duration;

/**
 * How retention runs as Kubernetes Jobs.
 *
 * @param parallelism how many run at once for one set of datasources
 * @param patience how long one may take to start, and how long one that failed is kept for its log
 */
record JobSettings(String image, String pullPolicy, String cpu, String memory, int parallelism, Duration patience) {}
