package dev.datamart.engine.s3;

import dev.datamart.testing.OnServers;

@OnServers
class ColdFilesOnServersTest extends ColdFilesTest {}
