declare module "net" {
  const Net: {
    resolve(name: string, callback: (name: string, address: string | undefined) => void): void;
  };
  export default Net;
}
