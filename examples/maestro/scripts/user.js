output.user = {
  name: faker.name().firstName(),
  email: `ada+${Date.now()}@example.com`,
};
